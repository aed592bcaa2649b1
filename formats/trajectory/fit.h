// Chooses the terms and weights that predict a channel. The file carries them, so this may change freely.
#pragma once

#include "formats/trajectory/strip.h"

// How often to fit a model in this frame, each time to the last one's residuals; 0 if it is unlikely to pay for
// its time and its bits.
uint32_t fit_rounds_due(const Strip *strip, uint32_t channel);
// Weighted least squares on this frame's trends; `residuals` are those that the present model leaves.
Model fit_model(const Strip *strip, uint32_t channel, const uint32_t *residuals);
