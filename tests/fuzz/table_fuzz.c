#include "tests/fuzz/fuzz.h"

#include "formats/asset/table.h"
#include "formats/asset/weights.h"

#include <math.h>

enum { VERTEX_COUNT = 4 };

// Whatever number_read accepts, strtod reads as the same number.
static void compare_with_strtod(const Bytes *text) {
    double value;
    if (number_read(text->data, text->size, '.', &value))
        fuzz_require(value == strtod(text->data, NULL), "a number is rounded correctly");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes text = fuzz_bytes(data, size);
    Error error = {0};
    if (fuzz_outcome(bytes_decode_text(&text, &error), &error)) {
        NumberGrid grid;
        if (fuzz_outcome(table_read_grid(text.data, &grid, &error), &error)) {
            fuzz_require(grid.values.count == (size_t)grid.columns * grid.rows, "a grid is full");
            for (size_t i = 0; i < grid.values.count; i++)
                fuzz_require(isfinite(grid.values.items[i]), "numbers are finite");
        }
        ARRAY_FREE(grid.values);
        float weights[VERTEX_COUNT];
        fuzz_outcome(weights_read(text.data, weights, VERTEX_COUNT, &error), &error);
        compare_with_strtod(&text);
    }
    bytes_free(&text);
    return 0;
}
