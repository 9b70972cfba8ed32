package dist_test

import (
	"testing"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
