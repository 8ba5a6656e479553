// Stands in for testlib.h in the tests: the few calls that they use, with the same flags and log.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum Result { _ok, _wa, _pe, _fail };

inline void quitf(Result result, const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(result);
}

struct Group {
    const char *name;
    bool operator==(const char *other) const { return strcmp(name, other) == 0; }
};

static struct {
    const char *name = "";
    Group group() const { return {name}; }
} validator, checker;

static FILE *overview;

struct Stream {
    FILE *file;

    int readInt(int low, int high, const char *name) const {
        long long value = 0;
        if (fscanf(file, "%18lld", &value) != 1) quitf(_pe, "expected an integer");
        if (value < low || value > high) quitf(_wa, "violates the range");
        if (overview) {
            fprintf(overview, "\"%s\":%s%s\n", name, value == low ? " min-value-hit" : "",
                    value == high ? " max-value-hit" : "");
#ifndef BEFORE_2024
            fprintf(overview, "constant-bounds \"%s\": %d %d\n", name, low, high);
#endif
        }
        return static_cast<int>(value);
    }
    void readEoln() const {
        if (fgetc(file) != '\n') quitf(_pe, "expected the end of the line");
    }
    void readEof() const {
        if (fgetc(file) != EOF) quitf(_pe, "expected the end of the file");
    }
    bool seekEof() const {
        char next = 0;
        return fscanf(file, " %c", &next) != 1;
    }
};

static Stream inf, ouf, ans;

inline void registerValidation(int argc, char **argv) {
    inf.file = stdin;
    for (int i = 1; i + 1 < argc; i++) {
        if (strcmp(argv[i], "--group") == 0) validator.name = argv[i + 1];
        if (strcmp(argv[i], "--testOverviewLogFileName") == 0) overview = fopen(argv[i + 1], "w");
    }
}

inline void registerTestlibCmd(int argc, char **argv) {
    if (argc == 6 && strcmp(argv[4], "--group") == 0) {
        checker.name = argv[5];
    } else if (argc != 4) {
        quitf(_fail, "unknown arguments");
    }
    inf.file = fopen(argv[1], "r");
    ouf.file = fopen(argv[2], "r");
    ans.file = fopen(argv[3], "r");
}
