// Does what its input says; ../verdicts.rs lists the acts.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

class Acts {
    static List<long[]> kept = new List<long[]>();
    public static long[] garbage;

    static long[] Block(long bytes) {
        var block = new long[Math.Min(bytes / 8, int.MaxValue)];
        for (int i = 0; i < block.Length && i < 1 << 27; i += 512) block[i] = 1;
        return block;
    }

    static int Deep(int n) => n == 0 ? 0 : Deep(n - 1) + 1;

    static void Main() {
        var words = new StreamReader("/dev/stdin").ReadLine().Split();
        var act = words.First();
        var n = (int)System.Numerics.BigInteger.Parse(words[1]);
        var end = DateTime.UtcNow.AddSeconds(n);
        if (act == "wrong") n++;
        if (act == "spin") while (DateTime.UtcNow < end) {}
        if (act == "crash") garbage = kept[n];
        if (act == "array" || act == "mixed") kept.Add(Block((long)n << 20));
        if (act == "pieces") for (int i = 0; i < n * 64; i++) kept.Add(Block(16384));
        if (act == "mixed") for (int i = 0; i < 640 * 64; i++) garbage = Block(16384);
        if (act == "churn") for (int i = 0; i < 40; i++) garbage = Block(n << 20);
        if (act == "deep") n = Deep(n);
        Console.WriteLine(n);
    }
}
