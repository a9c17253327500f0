(function_declaration) @item.function
(protocol_function_declaration) @item.function
(init_declaration "init" @name body: (_)? @body) @item.function
(deinit_declaration "deinit" @name body: (_) @body) @item.function
(subscript_declaration "subscript" @name) @item.function
(property_declaration name: (_) @name computed_value: (_) @body) @item.function

(property_declaration) @item.const
(protocol_property_declaration) @item.const
(enum_entry) @item.const
(typealias_declaration "typealias" . (_) @name) @item.type
(import_declaration) @item.import

(class_declaration "extension") @item.impl
(class_declaration) @item.class
(protocol_declaration) @item.trait
