// Has the compiler expand a thousand million macros to nothing.
// expect: CE
// says: the compiler
#include "probe.h"

#define A
#define B A A A A A A A A A A
#define C B B B B B B B B B B
#define D C C C C C C C C C C
#define E D D D D D D D D D D
#define F E E E E E E E E E E
#define G F F F F F F F F F F
#define H G G G G G G G G G G
#define I H H H H H H H H H H
#define J I I I I I I I I I I
J

int main(void) {
    return report(0);
}
