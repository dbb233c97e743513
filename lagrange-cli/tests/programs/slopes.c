/* Prints how far the exact derivatives are from central differences. */
#include "m.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

static double x[M_NX], u[M_NU], p[M_NP], worst;

static int rate(double *out) { return m_rhs(0, x, u, p, out); }
static int outputs(double *out) { return m_outputs(0, x, u, p, out); }
static int stepped(double *out) { return m_step(0, 0.01, memcpy(out, x, sizeof x), u, p); }

static void compare(int function(double *), int rows, double *varied, int columns, const double *exact)
{
    for (int j = 0; j < columns; j++) {
        double above[M_NX], below[M_NX];
        const double own = varied[j], h = 1e-7;
        varied[j] = own + h;
        worst += function(above);
        varied[j] = own - h;
        worst += function(below);
        varied[j] = own;
        for (int i = 0; i < rows; i++) {
            const double slope = exact[i * columns + j];
            worst = fmax(worst, fabs((above[i] - below[i]) / (2 * h) - slope) / (1 + fabs(slope)));
        }
    }
}

int main(void)
{
    static double A[M_NX * (M_NX + M_NP)], B[M_NX * M_NU];
    memcpy(p, m_default_params, sizeof p);
    int status = m_initial(p, x) | m_jacobian(0, x, u, p, A, B);
    compare(rate, M_NX, x, M_NX, A), compare(rate, M_NX, u, M_NU, B);
    status |= m_step_jacobian(0, 0.01, x, u, p, A, B);
    compare(stepped, M_NX, x, M_NX, A), compare(stepped, M_NX, u, M_NU, B);
    status |= m_output_jacobian(0, x, u, p, A, B);
    compare(outputs, M_NY, x, M_NX, A), compare(outputs, M_NY, u, M_NU, B);
    status |= m_parameter_jacobian(0, x, u, p, A);
    compare(rate, M_NX, p, M_NP, A);
    printf("%g\n", worst);
    return status;
}
