# Does what its input says; ../verdicts.rs lists the acts.
def block(bytes)
  Array.new(bytes / 8, 1)
end

def deep(n)
  n.zero? ? 0 : deep(n - 1) + 1
end

act, n = File.read("/dev/stdin").split
n = n.to_i
stop = Time.now + n
kept = []
case act
when "wrong" then n += 1
when "spin" then nil while Time.now < stop
when "crash" then kept.fetch(n)
when "array", "mixed" then kept << block(n << 20)
when "pieces" then (n * 64).times { kept << block(16384) }
when "churn" then 40.times { $garbage = block(n << 20) }
when "deep" then n = deep(n)
end
(640 * 64).times { block(16384) } if act == "mixed"
puts n
