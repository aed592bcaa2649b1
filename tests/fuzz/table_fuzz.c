#include "tests/fuzz/fuzz.h"

#include "formats/asset/heights.h"
#include "formats/asset/poses.h"
#include "formats/asset/weights.h"

#include <math.h>

enum { VERTEX_COUNT = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes text = fuzz_bytes(data, size);
    Error error = {0};
    if (fuzz_outcome(bytes_decode_text(&text, &error), &error)) {
        NumberGrid grid;
        if (fuzz_outcome(heights_read(text.data, &grid, &error), &error)) {
            fuzz_require(grid.values.count == (size_t)grid.columns * grid.rows, "a grid is full");
            for (size_t i = 0; i < grid.values.count; i++)
                fuzz_require(!isinf(grid.values.items[i]), "numbers are finite or missing");
        }
        ARRAY_FREE(grid.values);
        float weights[VERTEX_COUNT];
        fuzz_outcome(weights_read(text.data, weights, VERTEX_COUNT, &error), &error);
        PoseTable poses = {0};
        fuzz_outcome(poses_read(text.data, &poses, &error), &error);
        ARRAY_FREE(poses.keys);
    }
    bytes_free(&text);
    return 0;
}
