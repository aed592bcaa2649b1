# A strip of two chunks, with a seam from one to the other, and a patch that lies where they meet.
rate: 5000
steps: 1
cloth:
  - name: strip
    grid: {size: [12.9, 0.1], cells: [129, 1]}
    rotation: [-90, 0, 0]
    seams: {pairs: [[127, 259]], duration: 1}
  - {name: patch, grid: {size: [0.15, 0.15], cells: [1, 1]}, rotation: [-90, 30, 0], position: [6.3, 0.002, 0]}
