/* Stands in for libFuzzer: gives the target each of the files, whole and cut short. */
#include "fuzz.h"

#include <stdio.h>

enum { CUTS = 16 };

static void replay(const char *bytes, size_t size)
{
    uint8_t *exact = memcpy(malloc(size ? size : 1), bytes, size);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}

int main(int argc, char **argv)
{
    static char bytes[SP_MIB];
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        CHECK(file, argv[i]);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        CHECK(feof(file), argv[i]);
        fclose(file);
        fprintf(stderr, "%s\n", argv[i]);
        for (size_t cut = 0; cut <= CUTS; cut++)
            replay(bytes, size * cut / CUTS);
    }
    return argc < 2;
}
