package mr

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkCodec tries every pair of values, for their order and their way back.
func checkCodec[T any](t *testing.T, compare func(a, b T) int, values ...T) {
	t.Helper()
	c, err := newCodec[T]()
	require.NoError(t, err)
	for _, a := range values {
		encoded := c.encode(nil, a)
		require.Zero(t, compare(a, c.decode(string(encoded))), "%#v", a)
		for _, b := range values {
			if compare(a, b) != bytes.Compare(encoded, c.encode(nil, b)) {
				t.Fatalf("%#v and %#v are encoded out of order", a, b)
			}
		}
	}
}

func samples[T any](sample func(*rand.Rand) T) (values []T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		values = append(values, sample(random))
	}
	return values
}

func someInt(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }

func someBytes(r *rand.Rand) string {
	b := make([]byte, r.IntN(4))
	for i := range b {
		b[i] = "\x00\x01\n\xff"[r.IntN(4)]
	}
	return string(b)
}

func TestBytesSortAsTheValuesDo(t *testing.T) {
	checkCodec(t, cmp.Compare, append(samples(someInt), math.MinInt64, math.MaxInt64, -257, -256, 255, 256)...)
	checkCodec(t, cmp.Compare[int8], -128, -1, 0, 127)
	checkCodec(t, cmp.Compare, samples(func(r *rand.Rand) uint64 { return uint64(someInt(r)) })...)
	checkCodec(t, cmp.Compare, append(samples(func(r *rand.Rand) float64 { return math.Float64frombits(r.Uint64()) }),
		math.NaN(), math.Inf(-1), math.Inf(1), 0, math.Copysign(0, -1))...)
	checkCodec(t, cmp.Compare[float32], -1.1, 0, 1e-40, 1.1)
	checkCodec(t, cmp.Compare, samples(someBytes)...)
	checkCodec(t, bytes.Compare, samples(func(r *rand.Rand) []byte { return []byte(someBytes(r)) })...)
	checkCodec(t, time.Time.Compare, time.Unix(5, 0).UTC(), time.Unix(5, 1).UTC(), time.Unix(1<<31, 0).UTC())

	type composite struct {
		Name    string
		Numbers []int64
		Pair    [2]string
	}
	checkCodec(t, func(a, b composite) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.Numbers, b.Numbers), slices.Compare(a.Pair[:], b.Pair[:]))
	}, samples(func(r *rand.Rand) composite {
		return composite{someBytes(r), []int64{r.Int64N(2), someInt(r)}[:r.IntN(3)], [2]string{someBytes(r), someBytes(r)}}
	})...)
}

type tree struct {
	time.Time
	Leaf     bool
	Children []tree
}

func TestNestedValues(t *testing.T) {
	c, err := newCodec[tree]()
	require.NoError(t, err)
	value := tree{Time: time.Unix(0, 0).UTC(), Children: []tree{{Leaf: true}}}
	first := c.decode(string(c.encode(nil, value)))
	c.decode(string(c.encode(nil, tree{Children: []tree{{}}})))
	assert.Equal(t, value, first)
	assert.Equal(t, "1970-01-01 00:00:00 +0000 UTC\tfalse\t0001-01-01 00:00:00 +0000 UTC\ttrue\t", string(c.text(nil, value)))
}

func TestTypesThatWouldLoseDataAreRefused(t *testing.T) {
	_, err := newCodec[struct{ count int }]()
	assert.ErrorContains(t, err, "the field count of struct { count int } would be lost")
	_, err = newCodec[struct{ Tags []map[string]int }]()
	assert.ErrorContains(t, err, "map[string]int cannot go from a map to a reduce")
	_, err = newCodec[any]()
	assert.ErrorContains(t, err, "interface {} cannot go")
}
