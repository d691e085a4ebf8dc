out: {{ (opts['config_dir'] ~ '/out') | json }}
release: v1
