#!/usr/bin/env bash
# Re-enact the AMI training meetings as glasses recordings.
#
# usage: tools/render_scenes.sh train|tune OUT_DIR
#   train  silent, two frames a second: the input of `sidecue train`
#   tune   voiced, and rich in questions: for choosing settings. The adapter has learnt from the
#          annotations of all but IS1006b, so scores on them are flattered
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
    render --fps 5 <<'SCENES'
IS1006b 990 B 1
IS1001b 1110 C 2 --mute-wearer
IS1001a 420 A 3 --pitch 0.92
IS1001b 570 D 4 --wearer-db 0
IS1001c 360 B 5 --pitch 1.08 --wearer-db 9
IS1006d 1320 A 6
IS1001c 210 B 7 --wearer-db 4
IS1006b 1650 C 8
SCENES
    ;;
*)
    echo "expected train or tune, got $kind" >&2
    exit 2
    ;;
esac
