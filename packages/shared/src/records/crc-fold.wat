;; Folds earlier bytes into later ones, as crc-fold.ts explains. An offset here is 290 less a distance.
(module
  (memory (export "memory") 1)

  ;; For each byte from $at to $end, adds the five bytes that lie at the distances before its place in the history.
  ;; $history is 290 bytes before the place of the first. It works in steps of 32 bytes, and may overshoot.
  (func (export "fold") (param $history i32) (param $at i32) (param $end i32)
    (loop $next
      (v128.store (local.get $at)
        (v128.xor
          (v128.xor
            (v128.xor (v128.load (local.get $at)) (v128.load (local.get $history)))
            (v128.xor (v128.load offset=32 (local.get $history)) (v128.load offset=107 (local.get $history))))
          (v128.xor (v128.load offset=113 (local.get $history)) (v128.load offset=136 (local.get $history)))))
      (v128.store offset=16 (local.get $at)
        (v128.xor
          (v128.xor
            (v128.xor (v128.load offset=16 (local.get $at)) (v128.load offset=16 (local.get $history)))
            (v128.xor (v128.load offset=48 (local.get $history)) (v128.load offset=123 (local.get $history))))
          (v128.xor (v128.load offset=129 (local.get $history)) (v128.load offset=152 (local.get $history)))))
      (local.set $history (i32.add (local.get $history) (i32.const 32)))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $end))))))
