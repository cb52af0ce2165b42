//go:build !go1.27

package seepient

import _ "unsafe" // for go:linkname

// yieldInPlace is runtime.Gosched without the waking of a second thread, which can cost as much
// as half an event. The runtime keeps it linkable (go.dev/issue/67401), but promises nothing, so
// only the versions that are known to have it use it.
//
//go:linkname yieldInPlace runtime.goyield
func yieldInPlace()
