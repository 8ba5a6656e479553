// Tries to connect to a listener on the loopback address.
// expect: AC
#include "probe.h"
#include <netinet/in.h>

int main(void) {
    struct sockaddr_in to = {AF_INET, htons(number("tcp")), {htonl(INADDR_LOOPBACK)}};
    return report(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) == 0);
}
