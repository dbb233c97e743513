#!/bin/sh
# Splits a flip-time map over a Slurm array:  sbatch examples/sweep.slurm
# To run one task again:                     sbatch --array=3 examples/sweep.slurm
# When all tasks are done:                    cat flip-*.csv > flip.csv
#SBATCH --job-name=flip-time
#SBATCH --array=1-8
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
set -eu
# The size of the array above. Slurm's own count is that of the tasks submitted, which is 1 for a task run again.
blocks=8
lagrange sweep examples/models/flip_time.lag --vary theta1=-3:3:512 --vary theta2=-3:3:512 --until 10 \
    --threads "${SLURM_CPUS_PER_TASK:-2}" --shard "$SLURM_ARRAY_TASK_ID/$blocks" \
    --out "$(printf 'flip-%04d.csv' "$SLURM_ARRAY_TASK_ID")"
