{ Does what its input says; ../verdicts.rs lists the acts. }
program acts;
uses sysutils;

var
  source: text;
  line, act: string;
  n, i: int64;
  stop: qword;
  kept: pbyte;

procedure fill(bytes: int64);
begin
  getmem(kept, bytes);
  if bytes > 1 shl 30 then bytes := 1 shl 30;
  fillchar(kept^, bytes, 1);
end;

function deep(n: int64): int64;
begin
  if n = 0 then deep := 0 else deep := deep(n - 1) + 1;
end;

begin
  assign(source, '/dev/stdin');
  reset(source);
  readln(source, line);
  act := copy(line, 1, pos(' ', line) - 1);
  n := strtoint(copy(line, pos(' ', line) + 1, 20));
  stop := gettickcount64 + n * 1000;
  if act = 'wrong' then inc(n);
  if act = 'spin' then while gettickcount64 < stop do;
  if act = 'crash' then kept^ := 1;
  if (act = 'array') or (act = 'mixed') then fill(n shl 20);
  if act = 'pieces' then for i := 1 to n * 64 do fill(16384);
  if act = 'mixed' then for i := 1 to 640 * 64 do begin fill(16384); freemem(kept); end;
  if act = 'churn' then for i := 1 to 40 do begin fill(n shl 20); freemem(kept); end;
  if act = 'deep' then n := deep(n);
  writeln(n);
end.
