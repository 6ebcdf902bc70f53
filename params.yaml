# What every stage of dvc.yaml is told, on top of conf/. Edit it, or try a value with
#   dvc exp run -S method.alpha=0.01
# It is an ordinary --config file, so any key in docs/settings.md may be added.
seed: 20260101
reference: nhanes-2005-2018
method:
  alpha: 0.05
  replicates: 1000
