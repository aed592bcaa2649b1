// Stands in for libFuzzer, and gives a target each file that is named, whole and cut short.
#include "tests/fuzz/fuzz.h"

enum { CUTS = 16 };

int main(int count, char **paths) {
    fuzz_require(count > 1, "there are files to replay");
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        static uint8_t data[1 << 20];
        size_t size = file ? fread(data, 1, sizeof data, file) : 0;
        fuzz_require(file && feof(file) && fclose(file) == 0, "each file of the corpus can be read whole");
        for (size_t cut = 0; cut <= CUTS; cut++) LLVMFuzzerTestOneInput(data, size * cut / CUTS);
    }
    printf("%s: %d files replayed\n", paths[0], count - 1);
    return 0;
}
