;; Decodes one LZ4 block. `pnpm assemble` turns this file into lz4-decoder-code.ts.
;;
;; Copies move 16 bytes at a time, so they read and write up to 32 bytes past their ends. The caller leaves that room.
(module
  (memory (export "memory") 4)

  ;; Returns where the output ends, or a negative index into PROBLEMS of lz4-decoder.ts.
  ;; References may reach back to $floor.
  (func (export "decode")
    (param $in i32) (param $inEnd i32) (param $floor i32) (param $out i32) (param $outEnd i32) (result i32)
    (local $token i32) (local $length i32) (local $byte i32) (local $distance i32) (local $from i32) (local $to i32)
    (loop $sequence
      (if (i32.ge_u (local.get $in) (local.get $inEnd)) (then (return (i32.const -1))))
      (local.set $token (i32.load8_u (local.get $in)))
      (local.set $in (i32.add (local.get $in) (i32.const 1)))

      ;; Literals. Fewer than 15 are one copy, and the checks follow it.
      (local.set $length (i32.shr_u (local.get $token) (i32.const 4)))
      (if (i32.ne (local.get $length) (i32.const 15))
        (then (v128.store (local.get $out) (v128.load (local.get $in))))
        (else
          (loop $more
            (if (i32.ge_u (local.get $in) (local.get $inEnd)) (then (return (i32.const -1))))
            (local.set $byte (i32.load8_u (local.get $in)))
            (local.set $in (i32.add (local.get $in) (i32.const 1)))
            (local.set $length (i32.add (local.get $length) (local.get $byte)))
            (br_if $more (i32.eq (local.get $byte) (i32.const 255))))
          (if (i32.gt_u (local.get $length) (i32.sub (local.get $outEnd) (local.get $out))) (then (return (i32.const -2))))
          (if (i32.gt_u (local.get $length) (i32.sub (local.get $inEnd) (local.get $in))) (then (return (i32.const -1))))
          (local.set $to (i32.const 0))
          (loop $copy
            (v128.store (i32.add (local.get $out) (local.get $to)) (v128.load (i32.add (local.get $in) (local.get $to))))
            (br_if $copy (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 16))) (local.get $length))))))
      (local.set $in (i32.add (local.get $in) (local.get $length)))
      (local.set $out (i32.add (local.get $out) (local.get $length)))
      (if (i32.gt_u (i32.add (local.get $in) (i32.const 2)) (local.get $inEnd))
        (then
          (if (i32.gt_u (local.get $out) (local.get $outEnd)) (then (return (i32.const -2))))
          (return (select (local.get $out) (i32.const -1) (i32.eq (local.get $in) (local.get $inEnd))))))

      ;; A reference. A distance of 0 wraps around, and so fails the same check as one that is too long.
      (local.set $distance (i32.load16_u (local.get $in)))
      (local.set $in (i32.add (local.get $in) (i32.const 2)))
      (if (i32.ge_u (i32.sub (local.get $distance) (i32.const 1)) (i32.sub (local.get $out) (local.get $floor)))
        (then (return (i32.const -3))))
      (local.set $length (i32.add (i32.and (local.get $token) (i32.const 15)) (i32.const 4)))
      (if (i32.eq (local.get $length) (i32.const 19))
        (then
          (loop $more
            (if (i32.ge_u (local.get $in) (local.get $inEnd)) (then (return (i32.const -1))))
            (local.set $byte (i32.load8_u (local.get $in)))
            (local.set $in (i32.add (local.get $in) (i32.const 1)))
            (local.set $length (i32.add (local.get $length) (local.get $byte)))
            (br_if $more (i32.eq (local.get $byte) (i32.const 255))))))
      (local.set $from (i32.sub (local.get $out) (local.get $distance)))
      (local.set $to (local.get $out))
      (local.set $out (i32.add (local.get $out) (local.get $length)))
      (if (i32.gt_u (local.get $out) (local.get $outEnd)) (then (return (i32.const -2))))
      (if (i32.lt_u (local.get $distance) (i32.const 16))
        (then
          (loop $copy
            (i32.store8 (local.get $to) (i32.load8_u (local.get $from)))
            (local.set $from (i32.add (local.get $from) (i32.const 1)))
            (br_if $copy (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 1))) (local.get $out))))
          (br $sequence)))
      (loop $copy
        (v128.store (local.get $to) (v128.load (local.get $from)))
        (v128.store offset=16 (local.get $to) (v128.load offset=16 (local.get $from)))
        (local.set $from (i32.add (local.get $from) (i32.const 32)))
        (br_if $copy (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 32))) (local.get $out))))
      (br $sequence))
    (unreachable)))
