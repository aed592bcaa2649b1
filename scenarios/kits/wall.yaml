# Five rows of five blocks, 2.5 m wide and 1.5 m high, mortared to each other and to the ground at y = 0.
x-block: &block {box: {size: [0.25, 0.29, 0.49]}, mass: 20}
x-mortar: &mortar {fixed: {}, break: {force: 4000, torque: 600}}
x-pier: &pier {fixed: {}, break: {force: 50000, torque: 20000}} # the outer columns are reinforced

dynamic:
  - {<<: *block, name: row0, position: [0, 0.145, -1], color: "#b5533c", repeat: {count: [1, 1, 5], spacing: 0.5}}
  - {<<: *block, name: row1, position: [0, 0.445, -1], color: "#c4674a", repeat: {count: [1, 1, 5], spacing: 0.5}}
  - {<<: *block, name: row2, position: [0, 0.745, -1], color: "#b5533c", repeat: {count: [1, 1, 5], spacing: 0.5}}
  - {<<: *block, name: row3, position: [0, 1.045, -1], color: "#c4674a", repeat: {count: [1, 1, 5], spacing: 0.5}}
  - {<<: *block, name: row4, position: [0, 1.345, -1], color: "#b5533c", repeat: {count: [1, 1, 5], spacing: 0.5}}

joints:
  - {<<: *pier, name: bed0_0, bodies: [world, row0_0], anchor: [0, 0, -1]}
  - {<<: *mortar, name: bed0_1, bodies: [world, row0_1], anchor: [0, 0, -0.5]}
  - {<<: *mortar, name: bed0_2, bodies: [world, row0_2], anchor: [0, 0, 0]}
  - {<<: *mortar, name: bed0_3, bodies: [world, row0_3], anchor: [0, 0, 0.5]}
  - {<<: *pier, name: bed0_4, bodies: [world, row0_4], anchor: [0, 0, 1]}
  - {<<: *pier, name: bed1_0, bodies: [row0_0, row1_0], anchor: [0, 0.3, -1]}
  - {<<: *mortar, name: bed1_1, bodies: [row0_1, row1_1], anchor: [0, 0.3, -0.5]}
  - {<<: *mortar, name: bed1_2, bodies: [row0_2, row1_2], anchor: [0, 0.3, 0]}
  - {<<: *mortar, name: bed1_3, bodies: [row0_3, row1_3], anchor: [0, 0.3, 0.5]}
  - {<<: *pier, name: bed1_4, bodies: [row0_4, row1_4], anchor: [0, 0.3, 1]}
  - {<<: *pier, name: bed2_0, bodies: [row1_0, row2_0], anchor: [0, 0.6, -1]}
  - {<<: *mortar, name: bed2_1, bodies: [row1_1, row2_1], anchor: [0, 0.6, -0.5]}
  - {<<: *mortar, name: bed2_2, bodies: [row1_2, row2_2], anchor: [0, 0.6, 0]}
  - {<<: *mortar, name: bed2_3, bodies: [row1_3, row2_3], anchor: [0, 0.6, 0.5]}
  - {<<: *pier, name: bed2_4, bodies: [row1_4, row2_4], anchor: [0, 0.6, 1]}
  - {<<: *pier, name: bed3_0, bodies: [row2_0, row3_0], anchor: [0, 0.9, -1]}
  - {<<: *mortar, name: bed3_1, bodies: [row2_1, row3_1], anchor: [0, 0.9, -0.5]}
  - {<<: *mortar, name: bed3_2, bodies: [row2_2, row3_2], anchor: [0, 0.9, 0]}
  - {<<: *mortar, name: bed3_3, bodies: [row2_3, row3_3], anchor: [0, 0.9, 0.5]}
  - {<<: *pier, name: bed3_4, bodies: [row2_4, row3_4], anchor: [0, 0.9, 1]}
  - {<<: *pier, name: bed4_0, bodies: [row3_0, row4_0], anchor: [0, 1.2, -1]}
  - {<<: *mortar, name: bed4_1, bodies: [row3_1, row4_1], anchor: [0, 1.2, -0.5]}
  - {<<: *mortar, name: bed4_2, bodies: [row3_2, row4_2], anchor: [0, 1.2, 0]}
  - {<<: *mortar, name: bed4_3, bodies: [row3_3, row4_3], anchor: [0, 1.2, 0.5]}
  - {<<: *pier, name: bed4_4, bodies: [row3_4, row4_4], anchor: [0, 1.2, 1]}
  - {<<: *mortar, name: tie2_0, bodies: [row2_0, row2_1], anchor: [0, 0.745, -0.75]}
  - {<<: *mortar, name: tie2_1, bodies: [row2_1, row2_2], anchor: [0, 0.745, -0.25]}
  - {<<: *mortar, name: tie2_2, bodies: [row2_2, row2_3], anchor: [0, 0.745, 0.25]}
  - {<<: *mortar, name: tie2_3, bodies: [row2_3, row2_4], anchor: [0, 0.745, 0.75]}
  - {<<: *mortar, name: tie4_0, bodies: [row4_0, row4_1], anchor: [0, 1.345, -0.75]}
  - {<<: *mortar, name: tie4_1, bodies: [row4_1, row4_2], anchor: [0, 1.345, -0.25]}
  - {<<: *mortar, name: tie4_2, bodies: [row4_2, row4_3], anchor: [0, 1.345, 0.25]}
  - {<<: *mortar, name: tie4_3, bodies: [row4_3, row4_4], anchor: [0, 1.345, 0.75]}
