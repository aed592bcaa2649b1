#include "formats/trajectory/fit.h"

#include "formats/trajectory/kernels.h"

enum {
    FEWEST_ITEMS = 32,       // with fewer, the weights would describe one frame's accidents
    VALUES_PER_MODEL = 8192, // at least, to spread the cost of its bits
    SHORTEST_PERIOD = 8,
    // The weights take several rounds to ignore the items that fit badly: in a chunk's first model, and in the
    // first that has all its terms.
    FIRST_ROUNDS = 5,
    SECOND_ROUNDS = 3,
};

// Holds the weights of terms that repeat each other near 0; as a share of a term's own size, and absolutely.
#define RIDGE 1e-5
#define RIDGE_FLOOR 1e-2

// A term before it is placed: `rows` down and `items` along, in the channel itself or in its driver.
typedef struct Candidate {
    bool driver;
    int8_t age, rows, items;
} Candidate;

// Bodies that are neighbours by name are often neighbours in a chain or a stack. Their rows are kits.
static const Candidate FREE_TERMS[] = {
    {false, 1, 0, 0},  {false, 2, 0, 0}, {false, 3, 0, 0},  {false, 0, 0, -1}, {false, 1, 0, -1},
    {false, 0, 0, -2}, {false, 1, 0, 1}, {false, 0, -1, 0}, {false, 1, -1, 0}, {false, 2, -1, 0}};
static const Candidate DRIVEN_TERMS[] = {
    {true, 0, 0, 0},   {true, 1, 0, 0},  {true, 2, 0, 0},   {false, 1, 0, 0},  {false, 2, 0, 0},
    {false, 0, 0, -1}, {true, 0, 0, -1}, {true, 1, 0, -1},  {false, 0, -1, 0}, {true, 0, -1, 0},
    {true, 1, -1, 0},  {true, 2, -1, 0}, {false, 1, -1, 0}, {false, 2, -1, 0}};
static const Candidate CLOTH_TERMS[] = {
    {false, 0, 0, -1}, {false, 0, 0, -2},  {false, 0, -1, 0}, {false, 0, -1, -1},
    {false, 0, -1, 1}, {false, 0, -2, 0},  {false, 1, 0, 0},  {false, 1, 0, -1},
    {false, 1, -1, 0}, {false, 1, -1, -1}, {false, 1, 0, 1},  {false, 1, 1, 0},
    {false, 2, 0, 0},  {false, 2, 0, -1},  {false, 2, -1, 0}, {false, 3, 0, 0}};

uint32_t fit_rounds_due(const Strip *strip, uint32_t channel) {
    const ChannelLayout *layout = &STRIP_LAYOUTS[strip->kind].channels[channel];
    if (strip->count < FEWEST_ITEMS || layout->type == FIELD_BOOL) return 0;
    uint32_t period = VALUES_PER_MODEL / strip->count, trends = strip->age - layout->order;
    if (period < SHORTEST_PERIOD) period = SHORTEST_PERIOD;
    if (trends == 0) return FIRST_ROUNDS;
    return trends == AGES - 1 ? SECOND_ROUNDS : trends % period == AGES - 1;
}

static Model place_candidates(const Strip *strip, uint32_t channel, const Candidate *candidates, size_t count,
                              uint32_t driver) {
    Model model = {0};
    for (size_t i = 0; i < count; i++) {
        Candidate candidate = candidates[i];
        int64_t offset = candidate.rows * (int64_t)strip->row_length + candidate.items;
        // A row shorter than 3 would bring some of the terms onto the point itself.
        if ((candidate.rows && strip->row_length < 3) || llabs(offset) > TERM_REACH) continue;
        model.terms[model.count++] =
            (Term){(uint8_t)(candidate.driver ? driver : channel), (uint8_t)candidate.age, (int16_t)offset, 0};
    }
    return model;
}

static Model candidates_for(const Strip *strip, uint32_t channel) {
    if (strip->kind == STRIP_POINTS)
        return place_candidates(strip, channel, CLOTH_TERMS, COUNT_OF(CLOTH_TERMS), 0);
    if (strip->kind != STRIP_BODIES || channel < CHANNEL_POSITION)
        return place_candidates(strip, channel, FREE_TERMS, COUNT_OF(FREE_TERMS), 0);
    uint32_t driver = channel < CHANNEL_ORIENTATION ? CHANNEL_VELOCITY + (channel - CHANNEL_POSITION)
                                                    : CHANNEL_TURN + (channel - CHANNEL_ORIENTATION);
    Model model = place_candidates(strip, channel, DRIVEN_TERMS, COUNT_OF(DRIVEN_TERMS), driver);
    if (channel == CHANNEL_W) model.terms[model.count++] = (Term){.source = CHANNEL_CLOSURE};
    return model;
}

// Cholesky's method; carrying it on into the last row does the forward substitution. False if rounding has left
// the products without a solution.
static bool solve(const Products *products, uint32_t count, double *weights) {
    double lower[MOST_TERMS + 1][MOST_TERMS];
    for (uint32_t row = 0; row <= count; row++)
        for (uint32_t column = 0; column <= row && column < count; column++) {
            double sum = (double)products->of[row][column];
            if (row == column) sum += sum * RIDGE + RIDGE_FLOOR;
            for (uint32_t k = 0; k < column; k++) sum -= lower[row][k] * lower[column][k];
            if (row == column && !(sum > 0)) return false;
            lower[row][column] = row == column ? sqrt(sum) : sum / lower[column][column];
        }
    for (uint32_t row = count; row-- > 0;) {
        double sum = lower[count][row];
        for (uint32_t k = row + 1; k < count; k++) sum -= lower[k][row] * weights[k];
        weights[row] = sum / lower[row][row];
    }
    return true;
}

Model fit_model(const Strip *strip, uint32_t channel, const uint32_t *residuals) {
    Model candidates = candidates_for(strip, channel), model = {0};
    Plan plan = strip_plan(strip, &candidates);
    Products products;
    double weights[MOST_TERMS];
    WIDE_PICK(strip->isa, kernel_products)
    (&plan, &strip->channels[channel], residuals, strip->count, &products);
    if (!solve(&products, plan.count, weights)) return strip->channels[channel].model;
    for (uint32_t t = 0; t < plan.count; t++) {
        double weight = floor(weights[t] * (1 << WEIGHT_SHIFT) + 0.5);
        if (!(fabs(weight) <= INT16_MAX)) return strip->channels[channel].model;
        plan.terms[t].weight = (int16_t)weight;
        if (weight != 0) model.terms[model.count++] = plan.terms[t];
    }
    return model;
}
