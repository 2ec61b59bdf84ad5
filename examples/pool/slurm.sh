#!/usr/bin/env bash
# One worker as a Slurm job. With COPPICE_CLUSTER_MASTER=slurm:///PATH/slurm.sh the service submits and cancels these itself.
# By hand: sbatch --export=COPPICE_CLUSTER_MASTER=spark://login-node:7077 slurm.sh
# Add your partition and account, and set the two defaults below. The time limit ends a job that a stopped service has left.
#SBATCH --nodes=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=8:00:00
#SBATCH --output=coppice-worker-%j.log
set -euo pipefail

: "${COPPICE_HOME:=/shared/coppice}"
export COPPICE_CLUSTER_INTERFACE=${COPPICE_CLUSTER_INTERFACE:-ib0}

# From a file, since a job's variables are kept in its record.
COPPICE_CLUSTER_SECRET=$(<~/.coppice-secret)
export COPPICE_CLUSTER_SECRET
export COPPICE_WORKER_CORES=${SLURM_CPUS_PER_TASK:-1}
if [[ -n ${SLURM_MEM_PER_NODE:-} ]]; then export COPPICE_WORKER_MEMORY=$((SLURM_MEM_PER_NODE / 4))M; fi

exec "$COPPICE_HOME/bin/coppice" worker
