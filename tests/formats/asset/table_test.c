// Tables as spreadsheets and scripts save them give the clean table's numbers, or a message with the cause.
#include "formats/asset/table.h"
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
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        NumberGrid grid;
        Error error = {0};
        cr_assert(table_read_grid(forms[i], &grid, &error), "%s: %s", forms[i], error_message(&error));
        cr_assert(grid.columns == 3 && grid.rows == 2, "%s", forms[i]);
        cr_expect_arr_eq(grid.values.items, wanted, sizeof wanted, "%s", forms[i]);
        ARRAY_FREE(grid.values);
    }
}

Test(asset_table, what_is_broken_or_ambiguous_is_refused) {
    static const char *const cases[][2] = {
        {"", "no row of numbers"},
        {"1,2,3\n4,5\n", "ragged: line 2 has 2 numbers"},
        {"1,,3\n4,5,6\n", "line 1: column 2 is empty"},
        {"n/a,2,3\n4,5,6\n", "line 1: 'n/a' is not a number"},
        {"#DIV/0!,2\n4,5\n", "line 1: '#DIV/0!' is not a number"},
        {"1,2\n4,nan\n", "line 2: 'nan' is not a number"},
        {"1;2\n4;1e12\n", "line 2: 1e12 passes the limit"},
        {"1.5;2\n4;1,5\n", "line 2: '1,5' has another decimal mark"},
        {"1;2\n4;1.200,5\n", "without thousands separators"},
        {"950\t1,200\n990\t1,350\n", "may be a decimal mark or part the thousands"},
        {"x,y,z\n0,1,0\n1,1,0\n", "lists points"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NumberGrid grid;
        Error error = {0};
        cr_expect(!table_read_grid(cases[i][0], &grid, &error) && strstr(error_message(&error), cases[i][1]),
                  "%s: %s", cases[i][0], error_message(&error));
        ARRAY_FREE(grid.values);
        error_clear(&error);
    }
}

Test(asset_table, three_decimals_after_a_comma_are_no_thousands_by_themselves) {
    NumberGrid grid;
    cr_assert(table_read_grid("1,250;2,500\n3;4,000\n", &grid, &(Error){0}));
    cr_assert_eq(grid.values.items[0], 1.25F);
    ARRAY_FREE(grid.values);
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
