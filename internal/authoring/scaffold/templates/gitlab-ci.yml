include:
  - local: .gitlab/prr.yml
