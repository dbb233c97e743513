/* Prints the start for the parameters in the arguments, or nothing if it fails. */
#include "m.h"
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    REAL p[M_NP], x[M_NX];
    for (int i = 1; i < count; i++) p[i - 1] = (REAL)atof(words[i]);
    if (m_initial(p, x)) return 0;
    for (int i = 0; i < M_NX; i++) printf("%.17g ", x[i]);
    return 0;
}
