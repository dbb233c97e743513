/* Prints each event until t = 3 as its name, kind and time, and then the last state. */
#include "m.h"
#include <stdio.h>

int main(void)
{
    static struct m_run run;
    double x[M_NX];
    int status = m_initial(NULL, x) || m_begin(&run, 0, x, NULL, NULL);
    while (status != 1 && (status = m_advance(&run, 3)) == M_EVENT)
        printf("%s %s %.17g\n", m_event_names[run.event], m_event_kinds[run.kind], run.t);
    for (int i = 0; i < M_NX; i++) printf("%.17g ", run.x[i]);
    return status;
}
