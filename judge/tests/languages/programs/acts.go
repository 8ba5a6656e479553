// Does what its input says; ../verdicts.rs lists the acts.
package main

import (
	"fmt"
	"os"
	"time"
)

var kept [][]byte
var garbage []byte

func block(bytes int) []byte {
	block := make([]byte, bytes)
	for i := 0; i < bytes && i < 1<<30; i += 4096 {
		block[i] = 1
	}
	return block
}

func deep(n int) int {
	if n == 0 {
		return 0
	}
	return deep(n-1) + 1
}

func main() {
	var act string
	var n int
	in, _ := os.Open("/dev/stdin")
	fmt.Fscan(in, &act, &n)
	switch act {
	case "wrong":
		n++
	case "spin":
		for start := time.Now(); time.Since(start).Seconds() < float64(n); {
		}
	case "crash":
		garbage = kept[n]
	case "array", "mixed":
		kept = append(kept, block(n<<20))
	case "pieces":
		for i := 0; i < n*64; i++ {
			kept = append(kept, block(16384))
		}
	case "churn":
		for i := 0; i < 40; i++ {
			garbage = block(n << 20)
		}
	case "deep":
		n = deep(n)
	}
	for i := 0; act == "mixed" && i < 640*64; i++ {
		garbage = block(16384)
	}
	fmt.Println(n)
}
