#include "sim/constraints/drive_table.h"

#include "sim/math/vibration.h"

// Seconds. A time this near a row's is that row's, and has the slope with which the table comes to it.
static const double SAME_TIME = 1e-7;
// Seconds. A motor that has been held back makes up its lag at the lag over this time: at once, it would fly
// past its target with all its force, again and again.
static const double CATCH_UP_TIME = 0.02;
// The share of its force that it counts on for braking.
static const double BRAKING_SHARE = 0.7;
// Radians or metres of lag that are only rounding.
static const double ROUNDING = 1e-6;

// A row's time and value, less those of another.
typedef struct Neighbour {
    double time, rise;
} Neighbour;

// The nearest two on one side, or fewer at an end or where the second step is much unlike the first.
static int list_neighbours(const DriveTable *table, const DriveKey *keys, uint32_t key, int side,
                           Neighbour *list) {
    uint32_t last = table->count - 1;
    Neighbour sum = {0, 0};
    for (int count = 0; count < 2; count++) {
        if (key == (side > 0 ? last : 0)) {
            if (!table->loop) return count;
            key = last - key;
        }
        uint32_t next = side > 0 ? key + 1 : key - 1;
        double step = table->times[next] - table->times[key];
        if (count && (step / sum.time > 2 || step / sum.time < 0.5)) return count;
        list[count] = sum = (Neighbour){sum.time + step, sum.rise + keys[next].value - keys[key].value};
        key = next;
    }
    return 2;
}

// The slope of the polynomial through a key and up to four neighbours (Lagrange). With only two, the curve's
// acceleration, and so a drive's effort, would be off by a term of first order in the step. A value that is
// held stays flat, and positions that do not loop start and end at rest.
static double key_slope(const DriveTable *table, DriveColumn column, uint32_t key) {
    Neighbour near[4];
    int count = 0;
    for (int side = -1; side <= 1; side += 2) {
        int found = list_neighbours(table, table->columns[column], key, side, near + count);
        if (found == 0 ? column == DRIVE_POSITION
                       : found == 2 && near[count].rise == 0 && near[count + 1].rise == 0)
            return 0;
        count += found;
    }
    double slope = 0;
    for (int i = 0; i < count; i++) {
        double term = near[i].rise / near[i].time;
        for (int k = 0; k < count; k++)
            if (k != i) term *= near[k].time / (near[k].time - near[i].time);
        slope += term;
    }
    return slope;
}

// A share t of the way from a key to the next, on the cubic with both their values and slopes:
// v + t (a + t (b + t c)).
static DriveKey between(const DriveTable *table, const DriveKey *keys, uint32_t key, double t) {
    double span = table->times[key + 1] - table->times[key], value = keys[key].value,
           rise = keys[key + 1].value - value;
    double a = table->smooth ? keys[key].slope * span : rise,
           end = table->smooth ? keys[key + 1].slope * span : rise;
    double b = 3 * rise - 2 * a - end, c = a + end - 2 * rise;
    return (DriveKey){value + t * (a + t * (b + t * c)), (a + t * (2 * b + 3 * t * c)) / span,
                      keys[key].area + span * t * (value + t * (a / 2 + t * (b / 3 + t * c / 4))),
                      keys[key].swings};
}

// Also raises the top speed.
static void count_swings(DriveTable *table, DriveColumn column) {
    DriveKey *keys = table->columns[column];
    Vibration signal = {0};
    for (uint32_t i = 0; i < table->count; i++) {
        double value = column != DRIVE_POSITION ? keys[i].value
                       : i ? (keys[i].value - keys[i - 1].value) / (table->times[i] - table->times[i - 1])
                           : 0;
        if (column != DRIVE_EFFORT) table->top_speed = fmax(table->top_speed, fabs(value));
        vibration_add(&signal, value);
        keys[i].swings = signal.variation;
    }
    for (uint32_t i = 0; signal.high > signal.low && i < table->count; i++)
        keys[i].swings /= signal.high - signal.low;
}

void drive_table_prepare(DriveTable *table) {
    for (DriveColumn column = 0; column < DRIVE_COLUMN_COUNT; column++)
        if (table->columns[column]) count_swings(table, column);
    const DriveKey *velocities = table->columns[DRIVE_VELOCITY];
    for (DriveColumn column = 0; column < DRIVE_COLUMN_COUNT && table->count > 1; column++) {
        DriveKey *keys = table->columns[column];
        for (uint32_t i = 0; keys && i < table->count; i++) {
            keys[i].slope =
                column == DRIVE_POSITION && velocities ? velocities[i].value : key_slope(table, column, i);
            keys[i].area = i ? between(table, keys, i - 1, 1).area : 0;
        }
    }
}

// Each lap of a loop takes the position on from where the last one left it.
static DriveKey sample(const DriveTable *table, DriveColumn column, double time) {
    const DriveKey *keys = table->columns[column];
    const double *times = table->times;
    uint32_t last = table->count - 1, low = 0, high = last;
    if (time <= times[0] + SAME_TIME || last == 0)
        return (DriveKey){keys[0].value, 0, keys[0].value * (time - times[0]), keys[0].swings};
    double period = times[last] - times[0],
           laps = table->loop ? ceil((time - times[0] - SAME_TIME) / period) - 1 : 0;
    time -= laps * period;
    if (!table->loop && time > times[last] + SAME_TIME)
        return (DriveKey){keys[last].value, 0, keys[last].area + keys[last].value * (time - times[last]),
                          keys[last].swings};
    // Most tables have even steps.
    uint32_t guess = count_min((uint32_t)(fabs(time - SAME_TIME - times[0]) / period * last), last - 1);
    if (times[guess] + SAME_TIME < time) low = guess;
    if (times[guess + 1] + SAME_TIME >= time) high = guess + 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(times[middle] + SAME_TIME < time ? &low : &high) = middle;
    }
    DriveKey key = between(table, keys, low, fmin((time - times[low]) / (times[high] - times[low]), 1));
    if (column == DRIVE_POSITION) key.value += laps * (keys[last].value - keys[0].value);
    key.area += laps * keys[last].area;
    key.swings += laps * (keys[last].swings - keys[0].swings);
    return key;
}

float drive_table_frequency(const DriveTable *table, double from, double to) {
    double most = 0;
    for (DriveColumn column = 0; column < DRIVE_COLUMN_COUNT; column++)
        if (table->columns[column] && !(column == DRIVE_POSITION && table->columns[DRIVE_VELOCITY]))
            most = double_max(most, sample(table, column, to).swings - sample(table, column, from).swings);
    return vibration_frequency(most, to - from);
}

// So that nothing is lost between two stages, however short it is.
static double mean(const DriveTable *table, DriveColumn column, double from, double to) {
    return to > from ? (sample(table, column, to).area - sample(table, column, from).area) / (to - from)
                     : sample(table, column, from).value;
}

double drive_table_position(const DriveTable *table, double time) {
    return sample(table, DRIVE_POSITION, time).value;
}

DriveAim drive_table_aim(const Scene *scene, const FreeRow *row, DriveTimes times, double coordinate,
                         double mobility) {
    const DriveTable *table = &scene->drive_tables.items[row->table - 1];
    double start = row->table_step / scene->rate, now = times.now - start;
    bool sprung = spring_is_set(row->drive_spring);
    DriveAim aim = {row->position, row->velocity, 0, row->effort};
    if (table->columns[DRIVE_EFFORT]) {
        float effort = (float)mean(table, DRIVE_EFFORT, times.from - start, times.to - start);
        aim.effort = float_clamp(row->effort + float_clamp(effort, -row->drive_force, row->drive_force),
                                 -row->max_effort, row->max_effort);
    }
    if (!table->columns[DRIVE_POSITION]) {
        if (table->columns[DRIVE_VELOCITY])
            aim.velocity = (float)mean(table, DRIVE_VELOCITY, now, sprung ? now : now + times.drift);
        return aim;
    }
    DriveKey here = sample(table, DRIVE_POSITION, now);
    aim.position = (float)here.value;
    aim.velocity = aim.lead = (float)here.slope;
    if (sprung) return aim;
    double lag = here.value - coordinate,
           rate = times.drift > 0
                      ? (sample(table, DRIVE_POSITION, now + times.drift).value - here.value) / times.drift
                      : here.slope;
    lag -= fmin(fmax(lag, -ROUNDING), ROUNDING);
    // It closes no faster than it can brake from: v^2 = 2 a lag.
    double closing = fabs(lag) / fmax(CATCH_UP_TIME, times.drift),
           braking = BRAKING_SHARE * (double)row->drive_force * mobility;
    if (braking > 0) closing = fmin(closing, sqrt(2 * braking * fabs(lag)));
    aim.velocity = (float)(rate + copysign(closing, lag));
    return aim;
}
