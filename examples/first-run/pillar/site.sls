# Everything that the example writes goes below this folder.
out: {{ (opts['config_dir'] ~ '/out') | json }}
site:
  title: Hello from {{ grains['id'] }}
  port: 8080
