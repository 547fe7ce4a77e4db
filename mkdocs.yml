site_name: adaboost_cpp
site_dir: build/site
strict: true
exclude_docs: "*.py"

theme:
  name: readthedocs
  highlightjs: false # It would load scripts from another site.

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Start:
      - install.md
      - tutorial.md
      - migration.md
  - Use:
      - choosing.md
      - gradient-boosting.md
      - auto.md
      - constraints.md
      - data.md
      - inspect.md
      - scorecard.md
      - ensembles.md
      - threads.md
      - dask.md
      - command-line.md
  - Deploy:
      - cpp.md
      - export.md
      - model-format.md
  - Reference:
      - api.md
      - algorithms.md
      - performance.md
      - accuracy.md
      - architecture.md

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            # numpydoc lets one entry name several parameters, which this parser warns of.
            docstring_options: { warnings: false }
            filters: ["!^_"]
            inherited_members: true
            show_bases: false
            show_root_heading: true
            show_source: false
