#!/usr/bin/env bash
# Re-enact the AMI training meetings as glasses recordings.
#
# usage: tools/render_scenes.sh train|tune OUT_DIR
#   train  silent, two frames a second: the input of `sidecue train`
#   tune   voiced, from IS1006b, which training never reads: for choosing thresholds
set -euo pipefail
kind=${1:?train or tune} out=${2:?a folder for the scenes}
read -ra reenact <<<"${REENACT:-uv run --script $(dirname "$0")/../../shared/tools/reenact.py}"
wearers=(A B C D)
seed=0

case $kind in
train)
    for entry in ES2008a:1041 IS1001a:890 IS1001b:2101 IS1001c:1425 IS1006d:1810 TS3005a:1256; do
        meeting=${entry%:*} length=${entry#*:}
        for ((start = 30; start < length - 60; start += 200)); do
            seed=$((seed + 1))
            "${reenact[@]}" "$meeting" "$out/$meeting-$start" --silent --fps 2 --seed $seed \
                --start $start --seconds $((length - start < 204 ? length - start : 204)) \
                --wearer "${wearers[seed % 4]}"
        done
    done
    ;;
tune)
    while read -r start wearer options; do
        seed=$((seed + 1))
        # shellcheck disable=SC2086
        "${reenact[@]}" IS1006b "$out/IS1006b-$start" --start "$start" --wearer "$wearer" \
            --seed $seed $options </dev/null
    done <<'SCENES'
960 B
1680 C --pitch 0.92
1140 B --wearer-db 0
600 D --pitch 1.08 --wearer-db 9
60 A --mute-wearer
1500 C --wearer-db 4
SCENES
    ;;
*)
    echo "expected train or tune, got $kind" >&2
    exit 2
    ;;
esac
