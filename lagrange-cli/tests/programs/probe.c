/* Prints the start, the rates, the multipliers, the energy, the outputs, the Jacobian, and the state at t = 0.05. */
#include "m.h"
#include <stdio.h>

static void show(int status, const double *values, int count)
{
    for (int i = 0; i < count; i++) printf(status ? "failed " : "%.17g ", values[i]);
}

int main(void)
{
    static double x[M_NX], out[M_NX * M_NX + M_NC + M_NY];
    show(m_initial(NULL, x), x, M_NX);
    show(m_rhs(0, x, NULL, NULL, out), out, M_NX);
    show(m_multipliers(0, x, NULL, NULL, out), out, M_NC);
    show(m_energy(0, x, NULL, NULL, out), out, 1);
    show(m_outputs(0, x, NULL, NULL, out), out, M_NY);
    show(m_jacobian(0, x, NULL, NULL, out, NULL), out, M_NX * M_NX);
    int status = 0;
    for (int i = 0; i < 500; i++) status |= m_step(i * 1e-4, 1e-4, x, NULL, NULL);
    show(status, x, M_NX);
    return 0;
}
