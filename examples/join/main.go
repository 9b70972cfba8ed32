// Command join works out each country's revenue in two jobs. The first joins orders
// to customers, and the second adds them up by country:
//
//	join -customers shop/customers -orders shop/orders -output revenue
//
// A customer is a line "ID,COUNTRY", and an order is "CUSTOMER,CENTS".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/mr"
)

var (
	customers = flag.String("customers", "", "the `directory` of the customers")
	orders    = flag.String("orders", "", "the `directory` of the orders")
	output    = flag.String("output", "", "write into joined and totals under this `directory`")
)

// A fact is what one line tells about a customer.
type fact struct {
	Country string
	Cents   int
}

var (
	join  = mr.Job[int, fact]{Name: "join", Map: readFacts, Combine: merge, Reduce: writeCustomers}
	total = mr.Job[string, int]{Name: "total", Map: readJoined, Combine: func(a, b int) int { return a + b }}
)

func main() { mr.Drive(run, join, total) }

func run(ctx context.Context, r *mr.Runner) error {
	if *customers == "" || *orders == "" || *output == "" {
		return errors.New("pass -customers DIR, -orders DIR and -output DIR")
	}
	customerDir, err := r.Cluster.FileSystem().Qualify(*customers)
	if err != nil {
		return err
	}
	joined := *output + "/joined"
	_, err = r.Run(ctx, join, jobsubmit.Job{
		Inputs: []string{*customers, *orders}, Output: joined,
		Settings: map[string]string{"join.customers": customerDir},
	})
	if err != nil {
		return err
	}
	_, err = r.Run(ctx, total, jobsubmit.Job{Inputs: []string{joined}, Output: *output + "/totals"})
	return err
}

func readFacts(t *mr.Task, lines iter.Seq[string], emit func(int, fact)) error {
	ofCustomers := strings.HasPrefix(t.InputFile+"/", t.Config.Get("join.customers")+"/")
	for line := range lines {
		id, rest, _ := strings.Cut(line, ",")
		customer, err := strconv.Atoi(id)
		if err != nil {
			return fmt.Errorf("the customer's id: %w", err)
		}
		if ofCustomers {
			emit(customer, fact{Country: rest})
			continue
		}
		cents, err := strconv.Atoi(rest)
		if err != nil {
			return fmt.Errorf("the order's amount: %w", err)
		}
		emit(customer, fact{Cents: cents})
	}
	return nil
}

func merge(a, b fact) fact { return fact{max(a.Country, b.Country), a.Cents + b.Cents} }

func writeCustomers(t *mr.Task, groups iter.Seq2[int, iter.Seq[fact]], write func(key, value string)) error {
	for customer, facts := range groups {
		var all fact
		for f := range facts {
			all = merge(all, f)
		}
		if all.Country == "" {
			t.Counter("Join", "UNKNOWN_CUSTOMERS").Add(1)
			continue
		}
		write(strconv.Itoa(customer), all.Country+"\t"+strconv.Itoa(all.Cents))
	}
	return nil
}

func readJoined(_ *mr.Task, lines iter.Seq[string], emit func(string, int)) error {
	for line := range lines {
		columns := strings.Split(line, "\t")
		cents, err := strconv.Atoi(columns[len(columns)-1])
		if err != nil {
			return err
		}
		emit(columns[1], cents)
	}
	return nil
}
