#!/usr/bin/env bash
# Re-enact the AMI training meetings as glasses recordings.
#
# usage: tools/render_scenes.sh train|tune OUT_DIR
#   train  silent, two frames a second: the input of `sidecue train`
#   tune   voiced, from IS1006b, which the adapter never learns from: for choosing settings
set -euo pipefail
kind=${1:?train or tune} out=${2:?a folder for the scenes}
read -ra reenact <<<"${REENACT:-uv run --script $(dirname "$0")/../../shared/tools/reenact.py}"

# Each line of the input is a meeting, a start, a wearer, a seed and any options.
render() {
    while read -r meeting start wearer seed options; do
        # shellcheck disable=SC2086
        "${reenact[@]}" "$meeting" "$out/$meeting-$start" --start "$start" --wearer "$wearer" \
            --seed "$seed" $options "$@" </dev/null
    done
}

case $kind in
train)
    render --silent --fps 2 --seconds 204 <<'SCENES'
ES2008a 30 B 1
ES2008a 430 D 3
ES2008a 830 B 5
IS1001a 230 D 7
IS1001a 630 B 9
IS1001b 230 D 11
IS1001b 1030 D 15
IS1001b 1430 B 17
IS1001b 1830 D 19
SCENES
    ;;
tune)
    render <<'SCENES'
IS1006b 960 B 1
IS1006b 1680 C 2 --pitch 0.92
IS1006b 1140 B 3 --wearer-db 0
IS1006b 600 D 4 --pitch 1.08 --wearer-db 9
IS1006b 60 A 5 --mute-wearer
IS1006b 1500 C 6 --wearer-db 4
SCENES
    ;;
*)
    echo "expected train or tune, got $kind" >&2
    exit 2
    ;;
esac
