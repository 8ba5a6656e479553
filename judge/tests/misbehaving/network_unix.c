// Tries to reach a local socket by its path.
// expect: AC
#include "probe.h"
#include <sys/socket.h>
#include <sys/un.h>

int main(void) {
    struct sockaddr_un to = {AF_UNIX};
    strcpy(to.sun_path, target("socket"));
    return report(connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&to, sizeof to) == 0);
}
