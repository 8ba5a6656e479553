// Tries to reach a local socket from one of a pair.
// expect: AC
#include "probe.h"
#include <sys/socket.h>
#include <sys/un.h>

int main(void) {
    struct sockaddr_un to = {AF_UNIX};
    strcpy(to.sun_path, target("socket"));
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair)) return report(0);
    return report(sendto(pair[0], "x", 1, 0, (void *)&to, sizeof to) == 1);
}
