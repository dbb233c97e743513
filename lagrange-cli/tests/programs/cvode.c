/* Integrates the generated model to t = 3 with CVODE and the generated Jacobian. Prints how often that was used, and the state. */
#include "m.h"
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

static int rate(double t, N_Vector x, N_Vector dx, void *data)
{
    return m_rhs(t, NV_DATA_S(x), NULL, NULL, NV_DATA_S(dx));
}

static int slopes(double t, N_Vector x, N_Vector dx, SUNMatrix J, void *calls, N_Vector a, N_Vector b, N_Vector c)
{
    double A[M_NX * M_NX];
    int status = m_jacobian(t, NV_DATA_S(x), NULL, NULL, A, NULL);
    for (int k = 0; k < M_NX * M_NX; k++) SM_ELEMENT_D(J, k / M_NX, k % M_NX) = A[k];
    ++*(int *)calls;
    return status;
}

int main(void)
{
    SUNContext context;
    SUNContext_Create(0, &context);
    N_Vector x = N_VNew_Serial(M_NX, context);
    SUNMatrix J = SUNDenseMatrix(M_NX, M_NX, context);
    void *solver = CVodeCreate(CV_BDF, context);
    int calls = 0;
    double t;
    if (m_initial(NULL, NV_DATA_S(x)) || CVodeInit(solver, rate, 0, x) || CVodeSStolerances(solver, 1e-11, 1e-11)
        || CVodeSetLinearSolver(solver, SUNLinSol_Dense(x, J, context), J) || CVodeSetJacFn(solver, slopes)
        || CVodeSetUserData(solver, &calls) || CVodeSetMaxNumSteps(solver, 100000) || CVode(solver, 3, x, &t, CV_NORMAL))
        return 1;
    printf("%d ", calls);
    for (int i = 0; i < M_NX; i++) printf("%.17g ", NV_Ith_S(x, i));
    return 0;
}
