// Does what its input says; ../verdicts.rs lists the acts. Neither the class nor the file is `Main`.
package contest.round1;

import java.util.*;

public class Solution {
    static List<long[]> kept = new ArrayList<>();
    static long[] garbage;

    static long[] block(long bytes) {
        long[] block = new long[(int) Math.min(bytes / 8, Integer.MAX_VALUE)];
        Arrays.fill(block, 1);
        return block;
    }

    static int deep(int n) {
        return n == 0 ? 0 : deep(n - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        Scanner in = new Scanner(new java.io.FileInputStream("/dev/stdin"));
        String act = in.next();
        int n = in.nextInt();
        long end = System.nanoTime() + n * 1_000_000_000L;
        if (act.equals("wrong")) n++;
        if (act.equals("spin")) while (System.nanoTime() < end) {}
        if (act.equals("crash")) kept.get(n);
        if (act.equals("array") || act.equals("mixed")) kept.add(block((long) n << 20));
        if (act.equals("pieces")) for (int i = 0; i < n * 64; i++) kept.add(block(16384));
        if (act.equals("mixed")) for (int i = 0; i < 640 * 64; i++) garbage = block(16384);
        if (act.equals("churn")) for (int i = 0; i < 40; i++) garbage = block(n << 20);
        if (act.equals("deep")) n = deep(n);
        System.out.println(n);
    }
}
