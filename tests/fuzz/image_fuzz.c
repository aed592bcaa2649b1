#include "tests/fuzz/fuzz.h"

#include "formats/asset/image.h"

#include <zlib.h>

// Without the right checksums, a changed chunk would never be looked into.
static void mend_checksums(Bytes png) {
    enum { SIGNATURE = 8, WORD = 4 };
    for (size_t at = SIGNATURE; at + 3 * WORD <= png.size;) {
        size_t length = bytes_unsigned(png.data + at, WORD, true);
        if (length > png.size - at - 3 * WORD) return;
        uLong sum = crc32_z(0, (const Bytef *)png.data + at + WORD, WORD + length);
        at += 3 * WORD + length;
        for (size_t i = 1; i <= WORD; i++, sum >>= 8) png.data[at - i] = (char)sum;
    }
}

static void sample(Image *image, bool read) {
    for (int i = -1; read && image->width && i <= 3; i++) {
        double grey = image_sample(image, i / 2.0, i / 2.0);
        fuzz_require(grey >= 0 && grey <= 1, "a sample is from 0 to 1");
    }
    image_free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = fuzz_bytes(data, size);
    Image image;
    Error error = {0};
    mend_checksums(bytes);
    sample(&image, fuzz_outcome(image_read_png(&image, bytes, &error), &error));
    sample(&image, fuzz_outcome(image_read_r16(&image, bytes, 0, 0, &error), &error));
    bytes_free(&bytes);
    return 0;
}
