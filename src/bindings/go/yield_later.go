//go:build go1.27

package seepient

import "runtime"

// See yield.go.
func yieldInPlace() { runtime.Gosched() }
