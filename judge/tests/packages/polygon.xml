<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum">
  <names><name language="russian" value="Сумма"/><name language="english" value="Sum"/></names>
  <statements><statement language="english" path="statements/.html/english/problem.html" type="text/html"/></statements>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>1500</time-limit>
      <memory-limit>67108864</memory-limit>
      <test-count>4</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" id="1"/>
        <test method="manual" sample="true" id="2"/>
        <test method="generated" cmd="gen 20 22" id="3"/>
        <test method="generated" cmd="gen 4 5" from-file="7" id="4"/>
      </tests>
      <groups/>
    </testset>
  </judging>
  <files>
    <resources><file path="files/testlib.h" type="h.g++"/></resources>
    <executables><executable><source path="files/gen.c" type="c.gcc"/></executable></executables>
  </files>
  <assets>
    <checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>
    <validators><validator><source path="files/validate.c" type="c.gcc"/></validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/small.c" type="c.gcc"/></solution>
      <solution tag="main"><source path="solutions/sum.c" type="c.gcc"/></solution>
    </solutions>
  </assets>
</problem>
