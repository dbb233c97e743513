/* Computed-torque control along a path, sampled 500 times a second. The plant carries the true load. */
#include "arm.h"
#include <math.h>
#include <stdio.h>

/* The worst error of an angle, for a controller that believes in these parameters. */
static double track(const double *believed)
{
    static struct arm_run plant;
    double truth[ARM_NP], rest[ARM_NX] = {0}, worst = 0;
    for (int k = 0; k < ARM_NP; k++) truth[k] = arm_default_params[k];
    truth[ARM_P_m_load] = 1.4;
    if (arm_begin(&plant, 0, rest, NULL, truth)) return NAN;
    for (int sample = 1; sample <= 2500; sample++) {
        double wanted[ARM_NQ];
        for (int j = 0; j < ARM_NQ; j++) {
            const double w = 1 + 0.5 * j, phase = w * plant.t;
            const double error = 0.5 * (1 - cos(phase)) - plant.x[j];
            wanted[j] = 0.5 * w * w * cos(phase) + 40 * (0.5 * w * sin(phase) - plant.x[ARM_NQ + j]) + 400 * error;
            worst = fmax(worst, fabs(error));
        }
        if (arm_inverse_dynamics(plant.t, plant.x, wanted, NULL, believed, plant.u)) return NAN;
        if (arm_advance(&plant, 0.002 * sample)) return NAN;
    }
    return worst;
}

int main(void)
{
    double guess[ARM_NP];
    for (int k = 0; k < ARM_NP; k++) guess[k] = arm_default_params[k];
    guess[ARM_P_m_load] = 0.5;
    const double before = track(guess), after = track(NULL);
    printf("worst error: %.1f mrad with the file's load, %.1f mrad with the fitted one\n", 1e3 * before, 1e3 * after);
    return !(after < 0.002);
}
