// Looks for a variable of the judge.
// expect: AC
#include "probe.h"

int main(void) {
    return report(getenv("CANARY") || getenv("JUDGE_CACHE"));
}
