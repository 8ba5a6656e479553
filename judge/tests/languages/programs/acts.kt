// Does what its input says; ../verdicts.rs lists the acts.
val kept = ArrayList<LongArray>()
var garbage = LongArray(0)

fun block(bytes: Long) = LongArray(minOf(bytes / 8, Int.MAX_VALUE.toLong()).toInt()) { 1 }

fun deep(n: Int): Int = if (n == 0) 0 else deep(n - 1) + 1

fun main() {
    val (act, number) = java.io.File("/dev/stdin").readText().trim().split(" ")
    var n = number.toInt()
    val end = System.nanoTime() + n * 1_000_000_000L
    when (act) {
        "wrong" -> n++
        "spin" -> while (System.nanoTime() < end) {}
        "crash" -> kept[n]
        "array", "mixed" -> kept.add(block(n.toLong() shl 20))
        "pieces" -> repeat(n * 64) { kept.add(block(16384)) }
        "churn" -> repeat(40) { garbage = block(n.toLong() shl 20) }
        "deep" -> n = deep(n)
    }
    if (act == "mixed") repeat(640 * 64) { garbage = block(16384) }
    println(n)
}
