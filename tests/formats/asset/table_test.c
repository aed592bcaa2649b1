// Tables as spreadsheets and scripts save them give the clean table's numbers, or a message with the cause.
#include "formats/asset/heights.h"
#include "formats/asset/poses.h"
#include "formats/asset/weights.h"

#include <criterion/criterion.h>
#include <string.h>

Test(asset_table, each_form_gives_the_same_grid) {
    static const float wanted[] = {0.5F, -1, 2, 3, 4.25F, 5};
    static const char *const forms[] = {
        "0.5,-1,2\n3,4.25,5\n",
        "0.5, -1, 2\n3, 4.25, 5",
        "0,5;-1;2\n3;4,25;5\n",
        "0.5\t-1\t2\n3\t4.25\t5\n",
        "0,5 -1 2\n3   4,25 5\n",
        "0.5|-1|2\n3|4.25|5\n",
        "\"0,5\",\"-1\",\"2\"\n\"3\",\"4,25\",\"5\"\n",
        "5e-1,\u22121,+2\n3.0,4.25,5\n",
        "Survey of 2024\n\nwest,middle,east\n0.5,-1,2\n\n3,4.25,5\n\n",
        "sep=;\n;;;\n;0.5;-1;2;\n;3;4.25;5;\n;;;\n",
        "# made by a script, v2\n0.5,-1,2\n3,4.25,5\n# 2 rows\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,-1,2\n\"2\",3,4.25,5\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0.5 -1 2\n\"2\" 3 4.25 5\n",
        ",a,b,c\n7,0.5,-1,2\n3,3,4.25,5\n",
        "index,a,b,c\n0,0.5,-1,2\n1,3,4.25,5\n",
        ",0,1,2\n0,0.5,-1,2\n1,3,4.25,5\n",
        "y\\x;0;10;20\n0;0,5;-1;2\n10;3;4,25;5\n",
        "a,b,c,remarks\n-,-,-,-\n0.5,-1,2,checked\n3,4.25,5,\n",
        "# units: SI\n0.5,-1,2\n3,4.25,5\n",
        "\"west side\" middle east\n0.5 -1\t2\n3 4.25 5\n",
        "```csv\n0.5,-1,2\n3,4.25,5\n```\n",
        "z in m\n0.5 -1 2\n3 4.25 5\n",
        "# All dimensions are in mm.\n500,-1000,2000\n3000,4250,5000\n",
        "# values in mm\n500,-1000,2000\n3000,4250,5000\n",
        "# heights: mm above datum\n500,-1000,2000\n3000,4250,5000\n",
        "# length_unit=mm\n500,-1000,2000\n3000,4250,5000\n",
        "# [mm]\n500,-1000,2000\n3000,4250,5000\n",
        "# x and y in km; z in mm\n500,-1000,2000\n3000,4250,5000\n",
        "# heights in mm\n# cell spacing in km\n500,-1000,2000\n3000,4250,5000\n",
        "# Made in US by unit 7\n0.5,-1,2\n3,4.25,5\n",
        "# 10 cm grid\n0.5,-1,2\n3,4.25,5\n",
        "# heights: min -1 max 5\n0.5,-1,2\n3,4.25,5\n",
        "# heights in the north field\n0.5,-1,2\n3,4.25,5\n",
        "Unnamed: 0.1,Unnamed: 0,a,b,c\n0,0,0.5,-1,2\n1,1,3,4.25,5\n",
        "level_0,index,a,b,c\n0,0,0.5,-1,2\n1,1,3,4.25,5\n",
        "northing,a,b,c\n10.5,0.5,-1,2\n11.5,3,4.25,5\n",
        "north,0.5,-1,2\nsouth,3,4.25,5\n",
        "a (mm),b [cm],c_m\n500,-100,2\n3000,425,5\n",
        "a,b,c\nmm,mm,mm\n500,-1000,2000\n3000,4250,5000\n",
        "# heights in cm\n50 -100 200\n300 425 500\n",
        "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value -9999\n0.5 -1\n2 3\n4.25 5\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        NumberGrid grid;
        Error error = {0};
        cr_assert(heights_read(forms[i], &grid, &error), "%s: %s", forms[i], error_message(&error));
        cr_assert(grid.columns == 3 && grid.rows == 2, "%s", forms[i]);
        cr_expect_arr_eq(grid.values.items, wanted, sizeof wanted, "%s", forms[i]);
        ARRAY_FREE(grid.values);
    }
}

Test(asset_table, what_is_broken_or_ambiguous_is_refused) {
    static const char *const cases[][2] = {
        {"", "no row of numbers"},
        {"1,2,3\n4,5\n", "ragged: line 2 has 2 numbers"},
        {"o,2,3\n4,5,6\n", "line 1: 'o' is not a number"},
        {"0,1,2\n5,5,7\n6,5,5\n", "line 1 may be heights, or the numbers of the columns"},
        {"10,20,30\n0.5,0.5,0.7\n0.6,0.5,0.5\n", "line 1 may be heights"},
        {"0,0.5,1,1.5\n5,5,7,2\n6,5,5,2\n", "line 1 may be heights"},
        {"0,0.5,0.7\n1,0.1,0.2\n2,0.4,0.3\n", "the first column may be heights"},
        {"1,7,3\n,,\n4,5,9\n", "line 2 has only empty cells"},
        {"1,7\n4,-9999\n", "NODATA_value -9999"},
        {"a (furlongs),b\n1,7\n4,5\n", "is in 'furlongs'"},
        {"ncols 2\nnrows 2\n1 2\n3\n", "it has 3 heights"},
        {"1,7\n4,\"5\n3,2\n", "line 2: a quote is never closed"},
        {"#DIV/0!,2\n4,5\n", "line 1: '#DIV/0!' is not a number"},
        {"1,2\n4,inf\n", "line 2: 'inf' is not a number"},
        {"1;2\n4;1e12\n", "line 2: 1e12 passes the limit"},
        {"1.5;2\n4;1,5\n", "line 2: '1,5' has another decimal mark"},
        {"1;2\n4;1.200,5\n", "without thousands separators"},
        {"950\t1,200\n990\t1,350\n", "may be a decimal mark or part the thousands"},
        {"easting,northing,height\n0,1,0\n1,1,0\n", "lists points"},
        {"lon,lat,elevation\n0,1,0\n1,1,0\n", "lists points"},
        {"station a b\n0.5 7 1\n1.5 2 8\n2.5 4 3\n", "the places of the rows"},
        {"Strecke,links,rechts\n0.5,7,1\n1.5,2,8\n2.5,4,3\n", "the places of the rows"},
        {"Strecke,P1,P2\n0.5,7,1\n1.7,2,8\n", "the places of the rows"},
        {"5 5 1.5\n7 5 2\n9 5 1\n5 3 4\n7 3 2\n9 3 8\n", "lists points"},
        {"1,250\t2\n3\t4,500\n", "the comma in '1,250' may be"},
        {"950;1.200\n990;1.350\n", "the point in '1.200' may be"},
        {"# Imperial units\n1,7\n4,5\n", "'Imperial' leaves the unit of the lengths open"},
        {"# units: nm\n1,7\n4,5\n", "line 1: the unit 'nm'"},
        {"# units: cubits\n1,7\n4,5\n", "the unit 'cubits'"},
        {"# heights in 0.1 mm\n1,7\n4,5\n", "the unit '0.1'"},
        {"# soundings in feet\n1,7\n4,5\n", "'feet' may be the unit"},
        {"# units: mm\n# heights in cm\n1,7\n4,5\n", "line 2: 'cm' is not the unit given before"},
        {"x,y,z\n0,1,0\n1,1,0\n", "lists points"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NumberGrid grid;
        Error error = {0};
        cr_expect(!heights_read(cases[i][0], &grid, &error) && strstr(error_message(&error), cases[i][1]),
                  "%s: %s", cases[i][0], error_message(&error));
        ARRAY_FREE(grid.values);
        error_clear(&error);
    }
}

Test(asset_table, a_missing_height_keeps_its_place) {
    // Each with the places of its nine heights, and a dot for one that is missing.
    static const char *const cases[][2] = {
        {"nan,NaN,nan\n4,6,5\n9,7,8\n", "...465978"},
        {",3,1\n4,,5\n9,7,\n", ".314.597."},
        {"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",NA,3,1\n\"2\",4,6,5\n\"3\",9,7,NA\n", ".3146597."},
        {",a,b,c\n0,2,3,\n1,,,\n2,9,7,\n", "23....97."},
        {"ncols 3\nnrows 3\nNODATA_value -3.4028235e+38\n2 3 -3.40282346639e+38\n4 6 5\n9 7 8\n", "23.465978"},
        {"# nodata: 0\n2,3,0\n4,6,5\n9,7,8\n", "23.465978"},
        {"0,1,2\n1,2,3\n2,3,4\n", "012123234"},
        {"0.0,5,7\n1,1,2\n2,4,3\n", "057112243"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NumberGrid grid;
        Error error = {0};
        cr_assert(heights_read(cases[i][0], &grid, &error), "%s: %s", cases[i][0], error_message(&error));
        cr_assert(grid.columns == 3 && grid.rows == 3, "%s", cases[i][0]);
        for (size_t k = 0; k < 9; k++)
            cr_expect(cases[i][1][k] == '.' ? isnan(grid.values.items[k])
                                            : grid.values.items[k] == (float)(cases[i][1][k] - '0'),
                      "%s: height %zu", cases[i][0], k);
        ARRAY_FREE(grid.values);
    }
}

#define QUARTER "0.70710678"

Test(asset_poses, each_form_gives_the_same_key) {
    static const char *const forms[] = {
        "2,0.5,0,0.25,0,90,0",
        ("Ferry, second trial\n2,0.5,0,0.25,0," QUARTER ",0," QUARTER),
        "time (ms),x (mm),y [cm],z_mm,rx (rad),ry (rad),rz (rad)\n2000,500,0,250,0,1.5707963,0",
        "time (ms) x (mm) y (mm) z (mm) ry (\u00b0)\n2000 500 0 250 90",
        "timestamp_ns,tx,ty,tz,ry\n2000000000,0.5,0,0.25,90",
        ("# time,x,y,z,qw,qx,qy,qz\n2,0.5,0,0.25," QUARTER ",0," QUARTER ",0"),
        "# columns: t z y x ry\n# by a script\n2,0.25,0,0.5,90",
        "# units: ms, mm\ntime,x,y,z,ry\n2000,500,0,250,90",
        "Positions in cm, angles in rad\n2,50,0,25,0,1.5707963,0",
        "# time: min 0, max 5\n2,0.5,0,0.25,0,90,0",
        "# time, position, rotation\n2,0.5,0,0.25,0,90,0",
        "# path foot left\n# Data MS Excel\n# data in\n2,0.5,0,0.25,0,90,0",
        "# speed, position in mm\n2,500,0,250,0,90,0",
        "# position vs time\n2,0.5,0,0.25,0,90,0",
        "# units: SI\n# angles in rad\n2,0.5,0,0.25,0,1.5707963,0",
        "# units: SI\ntime,x,y,z,ry (deg)\n2,0.5,0,0.25,90",
        "# Ferry on its way\n2,0.5,0,0.25,0,90,0",
        "# format: t x y z rx ry rz, one pose per frame\n2,0.5,0,0.25,0,90,0",
        "# 1: time\n# 2: x\n# 3: y\n# 4: z\n2,0.5,0,0.25,0,90,0",
        "# x, y, z in mm\ntime,x,y,z,ry\n2,500,0,250,90",
        "# t, ry, x, y, z in mm\n2,90,500,0,250",
        "# z in cm\ntime,x,y,z,ry\n2,0.5,0,25,90",
        "time,x,y,z,ry,date,spare\n2,0.5,0,0.25,90,2024-05-01,NA",
        "# t,z,y,x,ry\n2 0.25 0 0.5 90",
        "time,x,z,y,rx,ry,rz\ns,cm,cm,cm,deg,deg,deg\n2,50,25,0,0,90,0",
        ("Time,Pos X,Pos Y,Pos Z,rot_x,rot_y,rot_z,rot_w\n2,0.5,0,0.25,0," QUARTER ",0," QUARTER),
        ",frame,time,x,y,z,vel_x,vel_y,vel_z,ry,note\n0,120,2,0.5,0,0.25,30,0,0,90,\"two\nlines\"",
        "\"time\" \"x\" \"y\" \"z\" \"ry\"\n\"1\" 2 0.5 0 0.25 90",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        PoseTable poses = {0};
        Error error = {0};
        cr_assert(poses_read(forms[i], &poses, &error), "%s: %s", forms[i], error_message(&error));
        PathKey key = poses.keys.items[0];
        cr_expect(poses.keys.count == 1 && key.time == 2 &&
                      dvec3_equal(key.pose.position, (DVec3){0.5, 0, 0.25}),
                  "%s", forms[i]);
        cr_expect_float_eq(quat_dot(key.pose.orientation, (Quat){0, 0.70710678F, 0, 0.70710678F}), 1, 1e-6,
                           "%s", forms[i]);
        ARRAY_FREE(poses.keys);
    }
}

Test(asset_poses, a_header_that_is_not_understood_is_refused) {
    static const char *const cases[][2] = {
        {"frame,x,y,z\n0,1,2,3", "'frame' is no time"},
        {"timestamp,x,y,z\n0,1,2,3", "needs its unit"},
        {"Zeit,Ost,Nord,Hoch\n0,1,2,3", "names no column 'time'"},
        {"# Zeit;Ost;Nord;Hoch\n0;1;2;3", "names no column 'time'"},
        {"# Zeit Ost Nord Hoch\n0,1,2,3", "line 1 seems to name the columns"},
        {"Zeit [s] Ost [m] Nord [m] H\u00f6he [m]\n0;1;2;3", "line 1 seems to name the columns"},
        {"# Zeit in s Ost in m Nord in m Hoch in m\n0\t1\t2\t3", "line 1 seems to name the columns"},
        {"# Zeit Ost Nord Hoch\n0 1 2 3", "names no column 'time'"},
        {"# units: SI\n0,1,2,3,0,1.5,0", "'SI' leaves the unit of the angles open"},
        {"time,x,y,z,yaw\n0,1,2,3,4", "'yaw' is not understood"},
        {"time,x,y,z,yaw\n0,1,2,3,\n1,1,2,3,90", "'yaw' is not understood"},
        {"time,x,y,z,swing\n0,1,2,3,NA\n1,1,2,3,90\u00b0", "'swing' is not understood"},
        {"# units: s, cubits\n0,1,2,3", "the unit 'cubits'"},
        {"# scale: mm\n0,1,2,3", "'mm' may be the unit"},
        {"# units: s, nm\n0,1,2,3", "the unit 'nm'"},
        {"# Frame X_pos Y_pos Z_pos\n0,1,2,3", "'Frame' is no time"},
        {"# frame, east, north, up\n0 1 2 3", "line 1 seems to name the columns"},
        {"# time, position, velocity\n0,1,2,3,7,7,7", "seems to name"},
        {"# format: t x y z qw qx qy qz, one pose per line\n0 1 2 3 1 0 0 0", "seems to name"},
        {"# 1: time\n# 2: z\n# 3: y\n# 4: x\n0,1,2,3", "line 3 seems to name"},
        {"1,\"1,250\",\"2,500\",\"3,125\"", "part the thousands"},
        {"time,x,y,z,qx,qy,qz\n0,1,2,3,0,0,0", "names no column 'qw'"},
        {"time,x,y,z,px\n0,1,2,3,4", "'px' stands for the same"},
        {"time,x (px),y,z\n0,1,2,3", "is in 'px'"},
        {"time,x,y,z\nframes,m,m,m\n0,1,2,3", "is in 'frames'"},
        {"time,x,y,z\n0,1,2,3,0,90,0", "line 2 has 7 columns, not 4"},
        {"0,1,2,3,4,5,6\n1,0,0,0,0,0,0", "in that order"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PoseTable poses = {0};
        Error error = {0};
        cr_expect(!poses_read(cases[i][0], &poses, &error) && strstr(error_message(&error), cases[i][1]),
                  "%s: %s", cases[i][0], error_message(&error));
        ARRAY_FREE(poses.keys);
        error_clear(&error);
    }
}

Test(asset_poses, a_title_with_a_word_for_each_column_is_still_a_title) {
    static const char *const forms[] = {"# Ferry on its way\n2,0.5,0,0",
                                        "# Ferry on its way\n2 0.5 0 0",
                                        "Ferry crossing, second trial.\n2;0,5;0;0",
                                        "# Harbour ferry 2 morning run\n2,0.5,0,0",
                                        "# Ferry in heavy seas\n2,0.5,0,0",
                                        "# units: SI\n2,0.5,0,0"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        PoseTable poses = {0};
        Error error = {0};
        cr_assert(poses_read(forms[i], &poses, &error), "%s: %s", forms[i], error_message(&error));
        cr_expect_eq(poses.keys.items[0].pose.position.x, 0.5, "%s", forms[i]);
        ARRAY_FREE(poses.keys);
    }
}

Test(asset_table, three_decimals_are_no_thousands_where_the_file_settles_it) {
    static const char *const forms[] = {"1,250;2,500\n3;4,000\n", "1,250\t2,5\n3\t4\n", "1,250 0,500\n3 4\n",
                                        "1,2500\t2\n3\t4,500\n",  "1.250;2\n3;4\n",     "1.250,950\n3,4\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        NumberGrid grid;
        cr_assert(heights_read(forms[i], &grid, &(Error){0}), "%s", forms[i]);
        cr_expect_eq(grid.values.items[0], 1.25F, "%s", forms[i]);
        ARRAY_FREE(grid.values);
    }
}

Test(asset_table, inches_and_yards_are_read_from_a_title) {
    static const struct {
        const char *text;
        float first;
    } cases[] = {{"# units: in\n1,7\n4,5\n", 0.0254F},
                 {"# units: s, in, deg\n1,7\n4,5\n", 0.0254F},
                 {"# units: yd\n1,7\n4,5\n", 0.9144F},
                 {"# heights in yards\nncols 2\nnrows 2\n1 7\n4 5\n", 0.9144F}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NumberGrid grid;
        cr_assert(heights_read(cases[i].text, &grid, &(Error){0}), "%s", cases[i].text);
        cr_expect_eq(grid.values.items[0], cases[i].first, "%s", cases[i].text);
        ARRAY_FREE(grid.values);
    }
}

Test(asset_weights, each_form_gives_the_same_weights) {
    static const float wanted[] = {0, 0.25F, 1, 0.5F};
    static const char *const forms[] = {
        "0\n0.25\n1\n0.5\n",
        "0 0.25 1 0.5",
        "0,0.25\n1,0.5\n",
        "0\n0,25\n1\n0,5\n",
        "weight\n0\n0.25\n1\n0.5\n",
        "vertex weights\n0\n0.25\n1\n0.5\n",
        "0,0\n1,0.25\n2,1\n3,0.5\n",
        "1 0\n2 0.25\n3 1\n4 0.5\n",
        "Vertex;Weight\n3;0,5\n0;0\n2;1\n1;0,25\n",
        "weight,note,index\n0,hem,1\n0.25,,2\n1,collar,3\n0.5,x,4\n",
        "# weight,vertex\n0.5,3\n0,0\n1,2\n0.25,1\n",
        "weight (%)\n0\n25\n100\n50\n",
        ",0\n0,0\n1,0.25\n2,1\n3,0.5\n",
        "\"\",\"x\"\n\"1\",0\n\"2\",0.25\n\"3\",1\n\"4\",0.5\n",
        "id,pin\n1,0.25\n0,0\n2,1\n3,0.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        float weights[COUNT_OF(wanted)];
        Error error = {0};
        cr_assert(weights_read(forms[i], weights, COUNT_OF(weights), &error), "%s: %s", forms[i],
                  error_message(&error));
        cr_expect_arr_eq(weights, wanted, sizeof wanted, "%s", forms[i]);
    }
}

Test(asset_weights, each_vertex_needs_exactly_one) {
    static const char *const cases[][2] = {
        {"1\n1\n1\n", "it has 3 numbers, but the cloth has 4 vertices"},
        {"0,1\n1,1\n2,1\n3,1\n4,1\n", "it has 5 numbers"},
        {"vertex,weight\n0,1\n1,1\n", "it has 2 numbers"},
        {"vertex,weight\n0,1\n1,1\n1,0\n3,1\n", "vertex 1 is listed twice"},
        {"vertex,weight\n0,1\n1,1\n2,0\n4,1\n", "vertex 4 is"},
        {"vertex\n0\n1\n2\n3\n", "names no column 'weight'"},
        {"vertex,weight\n0,\n1,\n2,\n3,\n", "column 2 is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float weights[4];
        Error error = {0};
        cr_expect(!weights_read(cases[i][0], weights, COUNT_OF(weights), &error) &&
                      strstr(error_message(&error), cases[i][1]),
                  "%s: %s", cases[i][0], error_message(&error));
        error_clear(&error);
    }
}
