// Chooses the terms and weights that predict a channel. The file carries them, so this may change freely.
#pragma once

#include "formats/trajectory/strip.h"

// Whether a new model is likely to pay for its time and its bits in this frame.
bool fit_is_due(const Strip *strip, uint32_t channel);
// Weighted least squares on this frame's trends; `residuals` are those that the present model leaves.
Model fit_model(const Strip *strip, uint32_t channel, const uint32_t *residuals);
