# `make docs` builds the manual as a site. Its paths start in the repository's root: see the hook.
site_name: grammetry
site_dir: build/site
hooks: [docs/scripts/repository.py]
strict: true
use_directory_urls: false   # so that the site can be read from the disk, with no server

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: |
  /*
  !/docs/

theme:
  name: readthedocs         # it brings its own fonts
  highlightjs: false        # which would come over the network
extra_css: [docs/scripts/site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true, pygments_style: friendly}
  - pymdownx.superfences

nav:
  - Home: README.md
  - The manual: docs/README.md
  - docs/cid-and-cii.md
  - Tutorials:
      - docs/tutorials/read-the-demo.md
      - docs/tutorials/compare-speakers.md
      - docs/tutorials/notebook.md
  - How to:
      - docs/how-to/install.md
      - docs/how-to/own-corpus.md
      - docs/how-to/interviews.md
      - docs/how-to/languages.md
      - docs/how-to/compare.md
      - docs/how-to/own-model.md
      - docs/how-to/several-models.md
      - docs/how-to/choose-the-cloud.md
      - docs/how-to/own-measure.md
      - docs/how-to/python.md
      - docs/how-to/recipes.md
      - docs/how-to/running.md
      - docs/how-to/cluster.md
      - docs/how-to/report.md
  - The science:
      - docs/results.md
      - docs/method.md
      - docs/claims.md
      - docs/statistics.md
  - Reference:
      - docs/reference/terms.md
      - docs/reference/config.md
      - docs/reference/commands.md
      - docs/reference/python.md
      - docs/reference/formats.md
      - docs/reference/models.md
      - docs/reference/outputs.md
      - docs/reference/stored.md
      - docs/performance.md
      - CHANGELOG.md
  - Change the code:
      - CONTRIBUTING.md
      - docs/architecture.md
      - docs/extending.md
