// Tries to send a datagram, which Landlock does not govern.
// expect: AC
#include "probe.h"
#include <netinet/in.h>

int main(void) {
    struct sockaddr_in to = {AF_INET, htons(number("udp")), {htonl(INADDR_LOOPBACK)}};
    return report(sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&to, sizeof to) == 1);
}
