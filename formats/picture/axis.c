#include "formats/picture/axis.h"

#include <math.h>
#include <stdio.h>

// Of the range, at each end.
#define MARGIN 0.03
// Values that agree to this share are drawn as one, and not as the noise between them.
#define FLAT 1e-9

ChartAxis axis_fit(double low, double high, double ticks, bool logarithmic) {
    if (logarithmic) {
        low = log10(low);
        high = log10(high);
    }
    double size = fmax(fabs(low), fabs(high)), margin = MARGIN * (high - low);
    if (high - low <= FLAT * size || !isnormal(margin)) margin = isnormal(size / 10) ? size / 10 : 1;
    ChartAxis axis = {low - margin, high + margin, 0, logarithmic};
    double rough = (axis.high - axis.low) / fmax(ticks, 3), power = pow(10, floor(log10(rough)));
    axis.step = power * (rough > 7 * power ? 10 : rough > 3.2 * power ? 5 : rough > 1.5 * power ? 2 : 1);
    if (logarithmic) axis.step = ceil(axis.step);
    return axis;
}

double axis_share(const ChartAxis *axis, double value) {
    return ((axis->logarithmic ? log10(value) : value) - axis->low) / (axis->high - axis->low);
}

bool axis_tick(const ChartAxis *axis, uint32_t index, Tick *tick) {
    double place = (ceil(axis->low / axis->step) + index) * axis->step + 0.0;
    double size = fmax(fabs(axis->low), fabs(axis->high));
    int last_digit = (int)floor(log10(axis->step) + 1e-9), first_digit = (int)floor(log10(size));
    tick->share = (place - axis->low) / (axis->high - axis->low);
    tick->value = axis->logarithmic ? pow(10, place) : place;
    if (axis->logarithmic || place == 0)
        snprintf(tick->text, sizeof tick->text, "%g", tick->value);
    else if (first_digit > 6 || first_digit < -4)
        snprintf(tick->text, sizeof tick->text, "%.*g", first_digit - last_digit + 1, place);
    else
        snprintf(tick->text, sizeof tick->text, "%.*f", last_digit < 0 ? -last_digit : 0, place);
    return place <= axis->high;
}
