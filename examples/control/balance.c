/* Balances the pole from 20 degrees, with a controller that is sampled 200 times a second. */
#include "cart.h"
#include "gains.h"
#include <math.h>
#include <stdio.h>

int main(void)
{
    const double h = 0.005;
    double x[CART_NX] = {0};
    x[CART_X_theta] = 0.35;
    for (int step = 0; step < 4000; step++) {
        double force = 0;
        for (int i = 0; i < CART_NX; i++) force -= gains[i] * x[i];
        if (cart_step(step * h, h, x, &force, NULL)) return 1;
    }
    printf("after 20 s: x = %.1e, theta = %.1e\n", x[CART_X_x], x[CART_X_theta]);
    return !(fabs(x[CART_X_x]) + fabs(x[CART_X_theta]) < 1e-4);
}
