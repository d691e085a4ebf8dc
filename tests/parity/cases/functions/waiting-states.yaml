about: States that check a URL, wait for a function's answer, or sync custom code.
files:
  states/good.sls: |
    {% set url = 'http://127.0.0.1:8099/page' %}
    text: {http.query: [name: {{ url }}, match: all is]}
    pattern: {http.query: [name: {{ url }}, match: 'is\s+w', match_type: pcre, status: 200]}
    several: {http.query: [name: {{ url }}, status: [200, 204], status_type: list]}
    absent: {http.query: [name: {{ url }}x, status: '4\d\d', status_type: pcre]}
    wait: {http.wait_for_successful_query: [name: {{ url }}, status: 200, wait_for: 5]}
    echo: {loop.until_no_eval: [name: test.echo, expected: hi, args: [hi]]}
    more: {loop.until_no_eval: [name: test.echo, expected: 3, compare_operator: gt, kwargs: {text: 4}]}
  states/bad.sls: |
    {% set url = 'http://127.0.0.1:8099/page' %}
    text: {http.query: [name: {{ url }}, match: other]}
    half: {http.query: [name: {{ url }}, match: well, status: 204]}
    neither: {http.query: [name: {{ url }}]}
    closed: {http.wait_for_successful_query: [name: 'http://127.0.0.1:8098/', status: 200, wait_for: 1, request_interval: 0.3]}
    never: {loop.until_no_eval: [name: test.echo, expected: hi, args: [ho], timeout: 1, period: 0.4]}
    unknown: {loop.until_no_eval: [name: no.such, expected: hi]}
  states/sync.sls: |
    all: saltutil.sync_all
    modules: {saltutil.sync_modules: [refresh: true]}
steps:
  - host: |
      mkdir /srv/www; cd /srv/www; echo all is well >page
      setsid python3 -m http.server 8099 --bind 127.0.0.1 >/dev/null 2>&1 &
      until curl -s 127.0.0.1:8099/page; do sleep 0.1; done
  - run: host1 state.apply good test=True
  - run: host1 state.apply good
  - run: host1 state.apply bad test=True
  - run: host1 state.apply bad
  - run: host1 state.apply sync
