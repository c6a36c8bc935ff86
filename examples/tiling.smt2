; A kernel copies an image in tiles of 64 x 16 pixels, 4 bytes each, behind a header of 128 bytes.
; For which sizes is every access safe? This is the condition as a verifier would state it.
(set-logic LIA)
(declare-const width Int)
(declare-const height Int)
(declare-const row_bytes Int)
(declare-const rows Int)

(define-fun tiles ((length Int) (size Int)) Int (div (+ length size (- 1)) size))
(define-fun min ((a Int) (b Int)) Int (ite (< a b) a b))

; The launch needs at least one tile, and the grid has at most 1024 x 512 of them.
(assert (exists ((across Int) (down Int))
  (and (= across (tiles width 64)) (= down (tiles height 16))
       (<= 1 across 1024) (<= 1 down 512))))

; Every byte that a thread touches lies inside its row, and every row inside the buffer.
(assert (forall ((tile_x Int) (tile_y Int) (lane Int) (line Int) (byte Int))
  (let ((x (+ (* 64 tile_x) lane)) (y (+ (* 16 tile_y) line)))
    (=> (and (<= 0 tile_x) (< tile_x (tiles width 64))
             (<= 0 tile_y) (< tile_y (tiles height 16))
             (<= 0 lane) (< lane (min 64 (- width (* 64 tile_x))))
             (<= 0 line) (< line (min 16 (- height (* 16 tile_y))))
             (<= 0 byte 3))
        (and (< (+ 128 (* 4 x) byte) row_bytes) (< y rows))))))

; Whatever the row, its start can be reached by loads of 16 bytes and by loads of 24.
(assert (exists ((short Int) (long Int))
  (and (>= short 0) (= row_bytes (* 16 short)) (= (* 2 short) (* 3 long)))))
(check-sat)
