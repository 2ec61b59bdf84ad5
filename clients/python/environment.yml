# What checks the client in `./coppice test`. The peers' environment has the older pandas and pyarrow.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pyarrow-core=25.0
  - requests=2.34
  - urllib3=2.8
  - tqdm=4.70
  - pandas=3.0
  - polars=1.44
  - scikit-learn=1.9
  - pytest=9.1
  - ruff=0.16
  - mypy=1.20
  - pandas-stubs=3.0
