// Fills its scratch folder with files.
// expect: MLE
#include "probe.h"

int main(void) {
    for (char name[] = "a"; name[0] < 'i'; name[0]++) fill(creat(name, 0600), 12);
    return report(0);
}
